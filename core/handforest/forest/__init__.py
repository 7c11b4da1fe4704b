"""The structured forest: one grower, one router and one fusion, for every model."""
