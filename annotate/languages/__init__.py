"""The languages of participants' pages. `docs/languages.md` describes them."""
