"""What an author wrote: settings, contents, pages, links and the files beside a page."""
