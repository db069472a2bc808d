"""What each command does: settings in, files and a result out."""
