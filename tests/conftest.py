import os

# One thread for each worker, as in the workflow's jobs. Set before numpy is first imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_DISABLE_JIT="1")
