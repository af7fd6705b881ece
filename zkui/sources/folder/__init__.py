"""A folder of files as a tree, laid out as by Solr's upconfig and downconfig."""
