"""The Streamlit page, alone in a folder because Streamlit puts that folder on the import path."""
