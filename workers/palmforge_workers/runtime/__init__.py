"""How tasks run: lanes, leases, the context of a task, the sweep, the broker and Celery."""
