"""Charts with data axes, for Plotly.js."""
