"""From a method and a schema to an estimator, for every analysis and estimate alike."""
