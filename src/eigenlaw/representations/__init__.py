"""Covariances of embeddings, contexts, random features, MLPs and transformers."""
