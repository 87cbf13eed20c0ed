"""What any long job needs: errors, accuracy, files, memory, threads and progress."""
