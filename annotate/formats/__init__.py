"""Reading users' files and writing ours. Nothing here touches the database.

Every table is read by `tables.read_table`. It takes a `Mapped`, which is a file together with what the user
says about it, and yields a `Row` for each row of data. Meanwhile the `FileNotes` gather the account that the
user is shown. Throughout, "ours" is our name for a column, and a "heading" is the file's name for it.

From bytes to rows:
    files, records                      decoding and limits; the reader for each format
    delimited, xlsx, sources, aligned   CSV; workbooks; JSON, stories and the hub; line-aligned files
    labelstudio, crowd_forms            other tools' nested answers, brought to one column each
    grids, headers, names               which row is the header, and which column is which

From rows to what they mean, with a module for each kind of table (`kinds` tells them apart):
    articles, newts, requests, outputs, mturk, studies, ratings

The questions that those share:
    status                                   Does this row count?
    unread                                   Does an unused column name the system or the criterion?
    summaries, side_by_side, summary_names   Which columns hold the summaries, and whose are they?
    prose, mturk_inputs                      Which columns hold text, and which is the article?
    score_finder, entries, criteria          Which columns hold scores, and of what?
    scores                                   What number does this cell stand for?

The rest are a rater's workbook (workbook, workbook_writer), exports (datasets, huggingface) and Prolific.
"""
