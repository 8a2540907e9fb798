"""Small tools that know nothing of models: tables as columns, numbers in words, colours and file names."""
