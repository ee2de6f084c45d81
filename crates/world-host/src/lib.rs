//! The host: threads, settings, admin endpoints and command line.
