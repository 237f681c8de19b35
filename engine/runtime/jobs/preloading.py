"""Imported once, by the process that workers are forked from, so that a new one is ready in a fraction of a second.

Nothing here may run LightGBM or torch: a fork after that hangs.
"""

import importlib
import signal

from engine.runtime.jobs import warmup

# A signal to the whole group is for the bot, which lets the work finish.
signal.signal(signal.SIGTERM, signal.SIG_IGN)
for name in (
    "engine.runtime.jobs.job",
    "engine.runtime.jobs.worker",
    "engine.analyses.models.fitting",
    "lightgbm",
    "scipy.stats",
    "statsmodels.genmod.generalized_linear_model",
    "pyarrow.parquet",
):
    importlib.import_module(name)
warmup.warm(warmup.CHARTS, warmup.INDIVIDUALS)
