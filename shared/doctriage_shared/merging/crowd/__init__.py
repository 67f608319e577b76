"""The default merge of spans: a model of the reviewers and the text, learned without gold."""
