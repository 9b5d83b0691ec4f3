"""Public data sets, each read into plain types and split into a `fit` and a `report` half."""
