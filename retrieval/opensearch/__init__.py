"""The snapshot in OpenSearch. Only `retrieval.opening` and publishing import it, since it needs the extra `cluster`."""
