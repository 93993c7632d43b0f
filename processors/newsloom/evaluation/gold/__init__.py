"""The method of Ljubešić et al. for building a labelled corpus, and their statistics of one."""
