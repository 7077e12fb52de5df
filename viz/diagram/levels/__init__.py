"""What a picture shows, at each level of detail."""
