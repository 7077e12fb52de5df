# In a checkout, `micrograd_mlp.viz` is the top-level `viz/`. This lets mypy see across.
from viz import *  # noqa: F403
