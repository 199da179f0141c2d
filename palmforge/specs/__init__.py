"""What a user asks for: one typed body for each kind of job, a module each."""
