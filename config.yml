# Rasa's NLU pipeline. `python -m nlu.intents.train` builds the in-process classifier from these same settings.
recipe: default.v1
assistant_id: dawbot
language: en

pipeline:
  - name: WhitespaceTokenizer
  - name: nlu.intents.featurizer.ReplyFeaturizer
    # Rasa's logistic regression has no setting for its penalty, so these weights are the regularisation:
    # doubling one quarters the penalty on its features.
    meaning: 10.0
    wording: 10.0
    spelling: 4.0
    buckets: 8192
  - name: LogisticRegressionClassifier
    max_iter: 500
    solver: lbfgs
    tol: 0.0001
  - name: nlu.intents.extractor.ReplyEntityExtractor
  - name: FallbackClassifier
    threshold: 0.5
    ambiguity_threshold: 0.1

# The state machine in bot/dialogue decides what to do.
policies: []
