"""The operations of DAW, one module or sub-package a family.

The registry imports every module here, so each loads heavy libraries only inside the functions that use them.
"""
