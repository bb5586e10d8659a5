"""The site: corpora, campaigns, studies, and the work engine under both."""
