//! Rendered pages to article text.
