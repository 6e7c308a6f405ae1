"""The model of "Song Aesthetics Evaluation with Multi-Stem Attention and Hierarchical
Uncertainty Modeling". Equation numbers are the paper's."""
