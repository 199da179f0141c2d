import os

# Tests run two at a time, and libraries that each take every core would only slow one another.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

pytest_plugins = ["tests.support.servers", "tests.support.deployment"]
