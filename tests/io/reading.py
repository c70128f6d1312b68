from met.io.morphology.analysis_files import distinct_analyses, read_entries


def read_analyses(source, format=None):
    return distinct_analyses(read_entries(source, format))
