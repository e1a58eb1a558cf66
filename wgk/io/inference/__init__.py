"""The rules that find the header, the data rows and the role of each column in a `Grid`."""
