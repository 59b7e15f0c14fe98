class Payment < ActiveRecord::Base
  belongs_to :account
end
