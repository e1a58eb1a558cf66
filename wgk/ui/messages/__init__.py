"""Display text that several pages share. It does not import Streamlit."""
