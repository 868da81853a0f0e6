# Its own split has the same characters on every side.
name: MELD
files: '(final_videos_test)?dia\d+_utt\d+'
tables:
  "**/train_sent_emo.csv": {split: train, folder: train_splits}
  "**/dev_sent_emo.csv": {split: val, folder: dev_splits_complete}
  "**/test_sent_emo.csv": {split: test, folder: output_repeated_splits_test}
audio: .
columns:
  file: "{folder}/dia{Dialogue_ID}_utt{Utterance_ID}.mp4"
  # These times are the episode's and not the clip's, and each split counts its dialogues anew.
  StartTime: null
  EndTime: null
  Dialogue_ID: null
  folder: null
targets: [emotion]
channel: mix
map:
  emotion: {joy: happiness}
  file: {dev_splits_complete/dia110_utt7.mp4: null, train_splits/dia125_utt3.mp4: null}  # absent; damaged
