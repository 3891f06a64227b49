title: calibayes
