"""One file a stage, and the pipeline that runs them in order."""
