"""Running a trained model on any audio, with the code that training used."""
