"""The Proof panel, for Lustre."""
