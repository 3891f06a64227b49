# The first of each pair is what a parameter file of the first release held.
pareto/in_practice:
  - request: {file: "bundled:danish_excess5", quantiles: [0.99, 0.999], exceed: [100], layers: [[15, 45]]}
  - request: {file: "bundled:aircondit"}
errorfn/in_practice:
  - request: {file: "bundled:cavendish", centre: 5.514}
mutations/fdr_in_practice:
  - request: {file: "bundled:golub_scores", "null": theoretical}
  - request: {file: "bundled:golub_scores", threshold: 0.001}
regression/in_practice:
  - request: {file: "bundled:mpg", responses: [cty, hwy], linear: [year, drv], smooth: [displ], group: model}
  - request: {file: "bundled:engel", formula: "log(foodexp) ~ log(income)"}
mutations/in_practice:
  - request: {files: ["bundled:tumor_normal"], tumor: LIB-02240e4, normal: LIB-02252e4}
    repeats: 2
