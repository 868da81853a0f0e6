"""When the feeling changes fast: affective bursts in a rated recording, by KFDCNN."""
