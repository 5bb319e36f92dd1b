"""The catalogue: the claims of the thesis, those of the lecture, and our own, a folder for each.

We read both sources in machine transcriptions, so "as printed" means as transcribed. A title says
what its claim's checks show, and leaves to the note what a written proof makes of that.
"""
