"""What several kinds of job do alike."""
