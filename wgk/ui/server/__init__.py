"""Extensions of Streamlit's server: its launch, its routes and the request WebSocket."""
