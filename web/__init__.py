"""What the pages and the API of every app share: paging, encoding and template tags."""
