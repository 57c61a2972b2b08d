"""What a file and the user's folder store."""
