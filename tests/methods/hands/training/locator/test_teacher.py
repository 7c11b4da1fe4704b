def test_the_teacher_fills_in_only_what_is_unknown(torch, recipe, bank):
    from handforest.methods.hands.training.locator.bank import HAND, KNOWN, PART
    from handforest.methods.hands.training.locator.teacher import Teacher, fill_labels

    teacher = Teacher(recipe.teacher_backbone, False, recipe.crop)
    with torch.no_grad():  # to this teacher, everything is a thumb
        teacher.merge4[-1].bias[:2] = 50
    before = bank.layers.clone()
    fill_labels(bank, teacher, recipe.area, lambda *_: None)

    known = before[:, KNOWN]
    assert torch.equal(bank.layers[:, HAND][known == 255], before[:, HAND][known == 255])
    assert bank.layers[:, HAND][known == 0].unique().tolist() == [255]
    assert torch.equal(bank.layers[:, PART][:, 1:], before[:, PART][:, 1:])
    assert (bank.layers[:, PART].sum(1, keepdim=True) - bank.layers[:, HAND]).abs().max() <= 2
