"""The model file: a zip of JSON and NumPy arrays, with no pickles.

Start with file.py, which writes, reads and checks a model. layout.py converts the model's parts to
JSON and arrays, archive.py handles the zip, and version_1.py migrates files of format 1.
"""
