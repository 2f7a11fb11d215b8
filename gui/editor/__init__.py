"""The code editor and the documents it shows."""
