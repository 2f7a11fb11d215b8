"""The functional half of CSPM: values, sets, patterns and the evaluator."""
