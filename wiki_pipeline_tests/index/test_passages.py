from wiki_pipeline.index.passages import IndexEntry


def test_a_certificates_body_adds_no_words_and_a_checksum_stays_searchable():
    checksum = "9f" * 32
    terms = IndexEntry("chunk", "c", "d", f"cert\nMIID/Rate+Limit/{'aB3' * 16}\n{checksum}").terms()
    assert {"cert", checksum} <= set(terms)
    assert not {"rate", "limit"} & set(terms)
