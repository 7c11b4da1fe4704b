#!/bin/sh
# The first paper's experiments: experiments.sh FOLDER writes a report for each. About ten minutes.
set -eu
out=$1
val=${HANDFOREST_DATA:-../shared/data}/colour/val
recipe=$(dirname "$0")/experiments.yaml

evaluate() {
    name=$1
    shift
    handforest eval "$val/ego-utg" "$val/ego-yale" --report "$out/$name" "$@"
}
train() {
    name=$1
    shift
    handforest train "$recipe" --test "$val/ego-utg" --test "$val/ego-yale" --report "$out/$name" "$@"
}

train patch-size --sweep forest.patch_size=1,4,8,16,32
train features --sweep 'features=[colour],[gradient],[colour,gradient],[colour,gradient,similarity]'
train sets --sweep 'sets=[colour/train/utg],[colour/train/yale]' --test "$val/new-bicycle"
train one-against-all --sweep only=null,thumb,finger,palm,forearm --sweep forest.part_weight=1
evaluate trees --model paper --sweep trees=1,2,4,20
evaluate k --model paper --sweep k=-1,0,8,32
evaluate stride --model paper --sweep stride=1,4,12,16 --sweep 'scales=1,[0.7,1,1.4]'
evaluate hands-stride --sweep stride=1,4,8 --sweep 'scales=1,[0.7,1,1.4]'
evaluate hands-k --sweep k=-1,0,8,32
