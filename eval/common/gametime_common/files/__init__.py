"""The files through which the stages meet. Each format, in all its versions, is read in one module here."""
