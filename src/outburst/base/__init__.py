"""What every part uses: errors, files, progress, threads, and where a project's files are."""
