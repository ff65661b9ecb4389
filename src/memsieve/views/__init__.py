"""What people browse: lists, stories, sessions, the graph, activity and the review queue."""
