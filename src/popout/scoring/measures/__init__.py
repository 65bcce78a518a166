"""The measures of one map or matte against its ground truth."""
