"""The job kinds, and what runs them: the embedded executor and the Celery worker."""

import logging

# A task's failure reaches its caller through the job. Only a program that sets up logging hears it twice.
logging.getLogger(__name__).addHandler(logging.NullHandler())
