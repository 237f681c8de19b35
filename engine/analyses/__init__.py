"""One folder for each subject, holding its arithmetic and its DAW steps.

The registry imports every module that declares a step, so those load heavy libraries only inside their functions.
"""
