"""`python -m wiki_pipeline` is the `wiki` command."""

from wiki_pipeline.cli import main

if __name__ == "__main__":
    main()
